using System;
using System.Globalization;
using System.Linq;

namespace WeatherWyze
{
    /// <summary>Reads what the weather depends on. The service, not the plug-in, chooses among the locations.</summary>
    internal static class Questions
    {
        public const string BookingTable = "bookableresourcebooking";

        public static readonly string[] BookingColumns =
        {
            "starttime", "endtime", "duration", "statecode", "bookingstatus", "msdyn_workorder",
            "msdyn_worklocation", "msdyn_latitude", "msdyn_longitude",
        };

        // A new street voids the verdict even before the work order is geocoded again.
        public static readonly string[] WorkOrderColumns =
        {
            "msdyn_address1", "msdyn_address2", "msdyn_address3", "msdyn_city", "msdyn_stateorprovince",
            "msdyn_postalcode", "msdyn_country", "msdyn_latitude", "msdyn_longitude", "msdyn_functionallocation",
            "msdyn_serviceaccount", "msdyn_primaryincidenttype", "msdyn_workordertype", "msdyn_customerasset",
        };

        // Tenants add and rename statuses, and each has one of these numbers.
        private const int Travelling = 690970001, OnBreak = 690970002, InProgress = 690970003;
        private const int Completed = 690970004, Cancelled = 690970005;
        private const int CancelledBooking = 3, Inactive = 1;
        private const int Facility = 690970001, LocationAgnostic = 690970002;

        /// <summary>
        /// No edit of the weather columns alone counts, so the plug-in cannot loop on its own writes or the service's.
        /// With no earlier values, every column that was sent counts as changed.
        /// </summary>
        public static bool IsChanged(string table, Row sent, Row before) =>
            (table == BookingTable ? BookingColumns : WorkOrderColumns)
                .Any(column => sent.Has(column) && (before == null || !Equals(sent[column], before[column])));

        /// <summary>Null when the booking sends no crew to a site.</summary>
        public static Question OfBooking(ITenant tenant, Guid id, Row booking)
        {
            var status = Follow(tenant, booking["bookingstatus"], "status", "msdyn_fieldservicestatus");
            var progress = (int?)status["msdyn_fieldservicestatus"];
            var place = (int?)booking["msdyn_worklocation"];
            var order = (Link)booking["msdyn_workorder"];
            var closed = progress == Completed || progress == Cancelled
                || (int?)status["status"] == CancelledBooking || (int?)booking["statecode"] == Inactive;
            if (closed || place == Facility || (place == LocationAgnostic && order == null))
            {
                return null;
            }
            var question = OfWorkOrder(tenant, order, (DateTime)booking["starttime"], (DateTime)booking["endtime"]);
            question.BookingId = id;
            question.UnderWay = progress == Travelling || progress == OnBreak || progress == InProgress;
            question.BookingLatitude = (double?)booking["msdyn_latitude"];
            question.BookingLongitude = (double?)booking["msdyn_longitude"];
            return question;
        }

        /// <summary>Null when the requirement is not a work order's.</summary>
        public static Question OfRequirement(ITenant tenant, Guid id, DateTime start, DateTime end)
        {
            var requirement = tenant.Read(new Link("msdyn_resourcerequirement", id), "msdyn_workorder");
            var order = (Link)requirement["msdyn_workorder"];
            return order == null ? null : OfWorkOrder(tenant, order, start, end);
        }

        private static Question OfWorkOrder(ITenant tenant, Link workOrder, DateTime start, DateTime end)
        {
            var order = Follow(tenant, workOrder, WorkOrderColumns);
            var location = Follow(
                tenant, order["msdyn_functionallocation"], "msdyn_latitude", "msdyn_longitude", "msdyn_postalcode");
            var account = Follow(
                tenant, order["msdyn_serviceaccount"],
                "name", "address1_latitude", "address1_longitude", "address1_postalcode");
            return new Question
            {
                Start = Iso(start),
                End = Iso(end),
                WorkOrderId = workOrder?.Id,
                Latitude = (double?)order["msdyn_latitude"],
                Longitude = (double?)order["msdyn_longitude"],
                PostalCode = (string)order["msdyn_postalcode"],
                Country = (string)order["msdyn_country"],
                Street = (string)order["msdyn_address1"],
                City = (string)order["msdyn_city"],
                LocationLatitude = (double?)location["msdyn_latitude"],
                LocationLongitude = (double?)location["msdyn_longitude"],
                LocationPostalCode = (string)location["msdyn_postalcode"],
                AccountLatitude = (double?)account["address1_latitude"],
                AccountLongitude = (double?)account["address1_longitude"],
                AccountPostalCode = (string)account["address1_postalcode"],
                AccountId = ((Link)order["msdyn_serviceaccount"])?.Id,
                AccountName = (string)account["name"],
                AssetId = ((Link)order["msdyn_customerasset"])?.Id,
                AssetName = NameOf(tenant, order["msdyn_customerasset"]),
                IncidentType = NameOf(tenant, order["msdyn_primaryincidenttype"]),
                WorkOrderType = NameOf(tenant, order["msdyn_workordertype"]),
            };
        }

        // A lookup's own name would save a read, but can be null, and the next best kind of work may give a false Go.
        private static string NameOf(ITenant tenant, object link) =>
            (string)Follow(tenant, link, "msdyn_name")["msdyn_name"];

        private static Row Follow(ITenant tenant, object link, params string[] columns) =>
            link == null ? Row.Empty : tenant.Read((Link)link, columns);

        /// <summary>Dataverse's times are UTC, whether or not they are marked so.</summary>
        private static string Iso(DateTime time) =>
            (time.Kind == DateTimeKind.Local ? time.ToUniversalTime() : time)
                .ToString("s", CultureInfo.InvariantCulture) + "Z";
    }
}
