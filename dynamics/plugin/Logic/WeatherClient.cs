using System;
using System.Globalization;
using System.Linq;
using System.Net;
using System.Net.Http;
using System.Net.Http.Headers;
using System.Text;
using System.Text.RegularExpressions;

namespace WeatherWyze
{
    /// <summary>Asks the service. It never throws: every failure is a "Not checked" tile.</summary>
    internal sealed class WeatherClient
    {
        /// <summary>Above the 10 s in which the service answers, and far below a plug-in's 120 s.</summary>
        private static readonly TimeSpan Timeout = TimeSpan.FromSeconds(15);

        private const int LongestReply = 2 * 1024 * 1024;
        private const HttpStatusCode Unprocessable = (HttpStatusCode)422;
        private static readonly string[] Statuses = { "go", "caution", Tile.Stop, Tile.Unknown };

        private readonly string configuration;
        private readonly string language;
        private readonly NotChecked notChecked;
        private readonly Action<string> trace;

        public WeatherClient(string secureConfiguration, string language, Action<string> trace)
        {
            configuration = secureConfiguration;
            this.language = language;
            notChecked = new NotChecked(language);
            this.trace = trace;
        }

        public Tile Ask(Question question)
        {
            var onFailure = notChecked.Misconfigured;
            try
            {
                question.Language = language;
                using (var request = Request(question))
                using (var client = new HttpClient(new HttpClientHandler { AllowAutoRedirect = false }))
                {
                    onFailure = notChecked.Unreachable;
                    client.Timeout = Timeout;
                    client.MaxResponseContentBufferSize = LongestReply;
                    using (var response = client.SendAsync(request).GetAwaiter().GetResult())
                    {
                        onFailure = notChecked.Unreadable;
                        return TileOf(response);
                    }
                }
            }
            catch (Exception error)
            {
                // Not the message: a parser's or a header's can quote the key.
                trace($"{onFailure.Summary} ({error.GetBaseException().GetType().Name})");
                return onFailure;
            }
        }

        private HttpRequestMessage Request(Question question)
        {
            var connection = Json.Read<Connection>(configuration);
            var address = new Uri(connection.Url.TrimEnd('/') + "/api/v1/bookings/preview");
            var isPrivate = address.Scheme == Uri.UriSchemeHttps || address.IsLoopback;
            if (!isPrivate || !Regex.IsMatch(connection.Key, @"\A[ -~]+\z"))
            {
                throw new FormatException();
            }
            var request = new HttpRequestMessage(HttpMethod.Post, address)
            {
                Content = new StringContent(Json.Write(question), Encoding.UTF8, "application/json"),
            };
            request.Headers.Authorization = new AuthenticationHeaderValue("Bearer", connection.Key);
            request.Headers.ConnectionClose = true; // KeepAlive off, as Microsoft asks of plug-ins
            request.Headers.ExpectContinue = false;
            return request;
        }

        private Tile TileOf(HttpResponseMessage response)
        {
            trace($"WeatherWyze answered {(int)response.StatusCode}.");
            switch (response.StatusCode)
            {
                case HttpStatusCode.OK:
                    return TileOf(Json.Read<Reply>(response.Content.ReadAsStringAsync().GetAwaiter().GetResult()));
                case HttpStatusCode.Unauthorized:
                    return notChecked.KeyRefused;
                case Unprocessable:
                    return notChecked.BookingRefused;
                default:
                    return notChecked.Answered((int)response.StatusCode);
            }
        }

        private static Tile TileOf(Reply reply)
        {
            if (!Statuses.Contains(reply.Status) || string.IsNullOrEmpty(reply.Tile)
                || reply.Tile.Length > Tile.LongestSummary)
            {
                throw new FormatException();
            }
            if (reply.Status == Tile.Unknown)
            {
                var causes = reply.Gaps.Where(gap => gap.Blocking).Select(gap => gap.Cause).Distinct();
                return new Tile(reply.Status, reply.Tile, null, causes.SequenceEqual(new[] { "too_early" }));
            }
            var validUntil = DateTimeOffset.Parse(reply.ValidUntil, CultureInfo.InvariantCulture);
            return new Tile(reply.Status, reply.Tile, validUntil.UtcDateTime);
        }
    }
}
