using System;
using System.IO;
using System.Runtime.Serialization;
using System.Runtime.Serialization.Json;
using System.Text;

// The serializer may see only public members in a sandbox, and reads an ISO 8601 time only as text.
namespace WeatherWyze
{
    [DataContract]
    public sealed class Connection
    {
        [DataMember(Name = "url")] public string Url { get; set; }
        [DataMember(Name = "key")] public string Key { get; set; }
    }

    /// <summary>The body of POST /api/v1/bookings/preview.</summary>
    [DataContract]
    public sealed class Question
    {
        [DataMember(Name = "start")] public string Start { get; set; }
        [DataMember(Name = "end")] public string End { get; set; }
        [DataMember(Name = "booking_id")] public Guid? BookingId { get; set; }
        [DataMember(Name = "work_order_id")] public Guid? WorkOrderId { get; set; }
        [DataMember(Name = "under_way")] public bool UnderWay { get; set; }
        [DataMember(Name = "latitude")] public double? Latitude { get; set; }
        [DataMember(Name = "longitude")] public double? Longitude { get; set; }
        [DataMember(Name = "postal_code")] public string PostalCode { get; set; }
        [DataMember(Name = "country")] public string Country { get; set; }
        [DataMember(Name = "address1")] public string Street { get; set; }
        [DataMember(Name = "city")] public string City { get; set; }
        [DataMember(Name = "location_latitude")] public double? LocationLatitude { get; set; }
        [DataMember(Name = "location_longitude")] public double? LocationLongitude { get; set; }
        [DataMember(Name = "location_postal_code")] public string LocationPostalCode { get; set; }
        [DataMember(Name = "account_latitude")] public double? AccountLatitude { get; set; }
        [DataMember(Name = "account_longitude")] public double? AccountLongitude { get; set; }
        [DataMember(Name = "account_postal_code")] public string AccountPostalCode { get; set; }
        [DataMember(Name = "booking_latitude")] public double? BookingLatitude { get; set; }
        [DataMember(Name = "booking_longitude")] public double? BookingLongitude { get; set; }
        [DataMember(Name = "incident_type")] public string IncidentType { get; set; }
        [DataMember(Name = "work_order_type")] public string WorkOrderType { get; set; }
        [DataMember(Name = "account_id")] public Guid? AccountId { get; set; }
        [DataMember(Name = "account_name")] public string AccountName { get; set; }
        [DataMember(Name = "asset_id")] public Guid? AssetId { get; set; }
        [DataMember(Name = "asset_name")] public string AssetName { get; set; }
        [DataMember(Name = "language")] public string Language { get; set; }
    }

    [DataContract]
    public sealed class Reply
    {
        [DataMember(Name = "status")] public string Status { get; set; }
        [DataMember(Name = "tile")] public string Tile { get; set; }
        [DataMember(Name = "valid_until")] public string ValidUntil { get; set; }
        [DataMember(Name = "gaps")] public Gap[] Gaps { get; set; }
    }

    [DataContract]
    public sealed class Gap
    {
        [DataMember(Name = "cause")] public string Cause { get; set; }
        [DataMember(Name = "blocking")] public bool Blocking { get; set; }
    }

    internal static class Json
    {
        public static string Write<T>(T value)
        {
            using (var stream = new MemoryStream())
            {
                new DataContractJsonSerializer(typeof(T)).WriteObject(stream, value);
                return Encoding.UTF8.GetString(stream.ToArray());
            }
        }

        public static T Read<T>(string text)
        {
            using (var stream = new MemoryStream(Encoding.UTF8.GetBytes(text)))
            {
                return (T)new DataContractJsonSerializer(typeof(T)).ReadObject(stream);
            }
        }
    }
}
