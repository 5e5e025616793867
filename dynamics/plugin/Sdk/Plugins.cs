using System;
using Microsoft.Xrm.Sdk;

namespace WeatherWyze
{
    public abstract class Step : IPlugin
    {
        private readonly string language;
        private readonly string secureConfiguration;

        internal Step(string unsecureConfiguration, string secureConfiguration)
        {
            var given = unsecureConfiguration?.Trim().ToLowerInvariant();
            language = given == "en" || given == "fr" ? given : null;
            this.secureConfiguration = secureConfiguration;
        }

        internal NotChecked NotChecked => new NotChecked(language);

        public void Execute(IServiceProvider serviceProvider) => Call.Run(serviceProvider, NotChecked.StepFailed, Run);

        internal abstract void Run(Call call);

        internal WeatherClient Client(Call call) => new WeatherClient(secureConfiguration, language, call.Trace);
    }

    /// <summary>Synchronous, before the operation: an edit and the end of its old status commit together.</summary>
    public sealed class ClearStatus : Step
    {
        public ClearStatus(string unsecure, string secure) : base(unsecure, secure) { }

        internal override void Run(Call call)
        {
            if (!call.ChangesTheQuestion)
            {
                return;
            }
            if (call.IsOfBooking)
            {
                DataverseTenant.Fill(call.Target, NotChecked.SinceTheEdit);
                return;
            }
            // Even one that is "Not checked" already: its new version turns away an answer that is on its way.
            foreach (var booking in call.Bookings)
            {
                call.AsSystem.Write(booking, NotChecked.SinceTheEdit);
            }
        }
    }

    /// <summary>Asynchronous, so that no save waits for the weather.</summary>
    public sealed class CheckBookings : Step
    {
        public CheckBookings(string unsecure, string secure) : base(unsecure, secure) { }

        internal override void Run(Call call)
        {
            if (call.ChangesTheQuestion)
            {
                new BookingChecks(call.AsSystem, Client(call), call.Trace).Check(call.Bookings);
            }
        }
    }

    /// <summary>The custom API wwz_CheckWeather, by which the booking rule asks without holding a key.</summary>
    public sealed class CheckWeather : Step
    {
        public CheckWeather(string unsecure, string secure) : base(unsecure, secure) { }

        internal override void Run(Call call)
        {
            var given = call.Context.InputParameters;
            var question = Questions.OfRequirement(
                call.AsCaller, (Guid)given["RequirementId"], (DateTime)given["Start"], (DateTime)given["End"]);
            var tile = question == null ? Tile.Blank : Client(call).Ask(question);
            var reply = call.Context.OutputParameters;
            reply["Status"] = tile.TooEarly ? "too_early" : tile.Status ?? "no_work_order";
            reply["Summary"] = tile.Summary ?? "";
        }
    }
}
