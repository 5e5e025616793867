using System;
using System.Collections.Generic;

namespace WeatherWyze
{
    /// <summary>All that the logic needs of Dataverse.</summary>
    internal interface ITenant
    {
        Row Read(Link row, params string[] columns);

        /// <summary>Those that show a status and end after the given time, soonest first.</summary>
        IEnumerable<Guid> BookingsOf(Guid workOrder, DateTime endingAfter);

        /// <summary>Given a version, it throws if the booking has been written since.</summary>
        void Write(Guid booking, Tile tile, string version = null);
    }

    /// <summary>A lookup's value.</summary>
    internal sealed class Link
    {
        public Link(string table, Guid id)
        {
            Table = table;
            Id = id;
        }

        public string Table { get; }
        public Guid Id { get; }

        public override bool Equals(object other) => (other as Link)?.Id == Id;

        public override int GetHashCode() => Id.GetHashCode();
    }

    /// <summary>Column values, with a choice as its number and a lookup as a Link.</summary>
    internal sealed class Row
    {
        public static readonly Row Empty = new Row(new Dictionary<string, object>(), null);

        private readonly IDictionary<string, object> values;

        public Row(IDictionary<string, object> values, string version)
        {
            this.values = values;
            Version = version;
        }

        public string Version { get; }

        /// <summary>Dataverse leaves out the columns that are null.</summary>
        public object this[string column] => Has(column) ? values[column] : null;

        public bool Has(string column) => values.ContainsKey(column);
    }
}
