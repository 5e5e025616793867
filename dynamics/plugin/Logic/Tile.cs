using System;
using System.Collections.Generic;

namespace WeatherWyze
{
    /// <summary>The three weather columns of a booking.</summary>
    internal sealed class Tile
    {
        public const string StatusColumn = "wwz_status";
        public const string SummaryColumn = "wwz_summary";
        public const string ValidUntilColumn = "wwz_validuntil";
        public const string Stop = "stop";
        public const string Unknown = "unknown";
        public const int LongestSummary = 400;

        /// <summary>For a booking that sends no crew.</summary>
        public static readonly Tile Blank = new Tile(null, null, null);

        public Tile(string status, string summary, DateTime? validUntil, bool tooEarly = false)
        {
            Status = status;
            Summary = summary;
            ValidUntil = validUntil;
            TooEarly = tooEarly;
        }

        public string Status { get; }
        public string Summary { get; }
        public DateTime? ValidUntil { get; }

        /// <summary>Nothing failed: the forecast does not reach this far yet.</summary>
        public bool TooEarly { get; }

        public Dictionary<string, object> Columns => new Dictionary<string, object>
        {
            [StatusColumn] = Status,
            [SummaryColumn] = Summary,
            [ValidUntilColumn] = ValidUntil,
        };
    }
}
