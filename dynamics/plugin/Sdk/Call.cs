using System;
using System.Collections.Generic;
using System.Linq;
using Microsoft.Xrm.Sdk;

namespace WeatherWyze
{
    /// <summary>One execution of a step. Threads share a plug-in instance, so state lives here.</summary>
    internal sealed class Call
    {
        // A crew that overruns is still judged, so a booking's tile matters for a while after its end.
        private static readonly TimeSpan LongestOverrun = TimeSpan.FromDays(1);

        private readonly IServiceProvider services;

        private Call(IServiceProvider services)
        {
            this.services = services;
        }

        public IPluginExecutionContext Context => Get<IPluginExecutionContext>();
        public Entity Target => (Entity)Context.InputParameters["Target"];
        public bool IsOfBooking => Target.LogicalName == Questions.BookingTable;

        /// <summary>As SYSTEM, since whoever edits a work order may have no rights to its bookings.</summary>
        public ITenant AsSystem => Tenant(null);

        public ITenant AsCaller => Tenant(Context.UserId);

        public bool ChangesTheQuestion => Questions.IsChanged(
            Target.LogicalName,
            DataverseTenant.RowOf(Target),
            Context.PreEntityImages.Values.Select(DataverseTenant.RowOf).FirstOrDefault());

        public IEnumerable<Guid> Bookings => IsOfBooking
            ? new[] { Context.PrimaryEntityId }
            : AsSystem.BookingsOf(Context.PrimaryEntityId, Context.OperationCreatedOn - LongestOverrun);

        /// <summary>
        /// A failed call to Dataverse has already doomed the transaction, and a step that carried on would
        /// fail it with a message that names no cause. An asynchronous job keeps its failure for all to see.
        /// </summary>
        public static void Run(IServiceProvider services, string failure, Action<Call> step)
        {
            var call = new Call(services);
            try
            {
                step(call);
            }
            catch (Exception error)
            {
                call.Trace(error.ToString());
                throw new InvalidPluginExecutionException($"{failure} {error.Message}", error);
            }
        }

        public void Trace(string message) => Get<ITracingService>().Trace("{0}", message);

        private ITenant Tenant(Guid? user) =>
            new DataverseTenant(Get<IOrganizationServiceFactory>().CreateOrganizationService(user));

        private T Get<T>() => (T)services.GetService(typeof(T));
    }
}
