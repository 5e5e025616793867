using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;

namespace WeatherWyze
{
    /// <summary>Checks saved bookings and writes their tiles. It catches failures, so run it in no transaction.</summary>
    internal sealed class BookingChecks
    {
        private const int MostAttempts = 3;

        // No check is begun after this, so that the last one ends within a plug-in's 120 s.
        private static readonly TimeSpan Patience = TimeSpan.FromSeconds(90);
        private static readonly string[] Columns = Questions.BookingColumns.Concat(Tile.Blank.Columns.Keys).ToArray();

        private readonly ITenant tenant;
        private readonly WeatherClient client;
        private readonly Action<string> trace;

        public BookingChecks(ITenant tenant, WeatherClient client, Action<string> trace)
        {
            this.tenant = tenant;
            this.client = client;
            this.trace = trace;
        }

        /// <summary>One that fails, or is not reached in time, keeps the "Not checked" that its edit left.</summary>
        public void Check(IEnumerable<Guid> bookings)
        {
            var watch = Stopwatch.StartNew();
            foreach (var booking in bookings.TakeWhile(_ => watch.Elapsed < Patience))
            {
                try
                {
                    Check(booking);
                }
                catch (Exception error)
                {
                    trace($"Booking {booking} was not checked: {error.Message}");
                }
            }
        }

        private void Check(Guid id)
        {
            var asked = new Reading(tenant, id);
            if (asked.Question != null && (string)asked.Booking[Tile.StatusColumn] == Tile.Stop)
            {
                return; // written since the edit, and only the service knows how long a Stop must be held
            }
            var tile = asked.Question == null ? Tile.Blank : client.Ask(asked.Question);
            for (var attempt = 1; ; attempt++)
            {
                var now = new Reading(tenant, id);
                if (!now.Matches(asked))
                {
                    trace($"Booking {id} changed during its check, so the answer was dropped.");
                    return;
                }
                try
                {
                    tenant.Write(id, tile, now.Booking.Version);
                    return;
                }
                catch (Exception) when (attempt < MostAttempts)
                {
                    // Someone wrote between our reading and our writing. The next reading shows if it matters.
                }
            }
        }

        /// <summary>
        /// The booking is read before its work order. An edit of the work order rewrites the booking in the
        /// same transaction, so the booking's version vouches for both.
        /// </summary>
        private sealed class Reading
        {
            private readonly string questionAsRead;

            public Reading(ITenant tenant, Guid id)
            {
                Booking = tenant.Read(new Link(Questions.BookingTable, id), Columns);
                Question = Questions.OfBooking(tenant, id, Booking);
                questionAsRead = Json.Write(Question);
            }

            public Row Booking { get; }
            public Question Question { get; }

            /// <summary>The question is the same, and nobody has written a newer answer.</summary>
            public bool Matches(Reading earlier) =>
                questionAsRead == earlier.questionAsRead
                && Tile.Blank.Columns.Keys.All(column => Equals(Booking[column], earlier.Booking[column]));
        }
    }
}
