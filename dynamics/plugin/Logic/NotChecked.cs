namespace WeatherWyze
{
    /// <summary>What a tile says when the service has not spoken.</summary>
    internal sealed class NotChecked
    {
        private readonly bool french;

        public NotChecked(string language)
        {
            french = language == "fr";
        }

        public Tile SinceTheEdit => Because(
            "no check has been made since the last change", "aucune vérification depuis la dernière modification");

        public Tile Misconfigured => Because(
            "the plug-in's secure configuration needs an https url and a key",
            "la configuration sécurisée du plug-in exige une url https et une clé");

        public Tile KeyRefused => Because(
            "WeatherWyze refused the plug-in's key", "WeatherWyze a refusé la clé du plug-in");

        public Tile Unreachable => Because("WeatherWyze is not answering", "WeatherWyze ne répond pas");

        public Tile Unreadable => Because(
            "the reply from WeatherWyze is unreadable", "la réponse de WeatherWyze est illisible");

        public Tile BookingRefused => Because(
            "WeatherWyze cannot check this booking; its end must be after its start, by at most 14 days",
            "WeatherWyze ne peut vérifier cette réservation; sa fin doit suivre son début, d’au plus 14 jours");

        public string StepFailed => french
            ? "WeatherWyze n’a pas pu lire ou effacer l’état météo d’une réservation."
            : "WeatherWyze could not read or clear a booking's weather status.";

        public Tile Answered(int code) => Because($"WeatherWyze answered {code}", $"WeatherWyze a répondu {code}");

        private Tile Because(string english, string inFrench) =>
            new Tile(Tile.Unknown, french ? $"Non vérifié : {inFrench}." : $"Not checked: {english}.", null);
    }
}
