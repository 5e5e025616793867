"""The fixed words of a verdict."""

from weatherwyze.domain.causes import Cause
from weatherwyze.domain.measures import Measure
from weatherwyze.domain.policy import Phrase

STATUS = {
    "stop": Phrase("Stop", "Arrêt"),
    "unknown": Phrase("Not checked", "Non vérifié"),
    "caution": Phrase("Caution", "Prudence"),
    "go": Phrase("Go", "Feu vert"),
}

SUBJECT: dict[str, Phrase] = {
    Measure.WIND_SPEED: Phrase("wind", "vent"),
    Measure.WIND_GUST: Phrase("gusts", "rafales"),
    Measure.TEMPERATURE: Phrase("temperature", "température"),
    Measure.WIND_CHILL: Phrase("wind chill", "refroidissement éolien"),
    Measure.HEAT_INDEX: Phrase("heat index", "indice de chaleur"),
    Measure.HUMIDEX: Phrase("humidex", "humidex"),
    Measure.THUNDER: Phrase("thunder", "orages"),
    Measure.FREEZING_RAIN: Phrase("freezing rain", "pluie verglaçante"),
    Measure.RAIN: Phrase("rain", "pluie"),
    Measure.SNOW: Phrase("snow", "neige"),
    Measure.VISIBILITY: Phrase("visibility", "visibilité"),
    Measure.PRECIPITATION: Phrase("precipitation", "précipitations"),
    Measure.HEAVY_PRECIPITATION: Phrase("heavy rain or snow", "forte pluie ou neige"),
    Measure.FALLING_SNOW: Phrase("falling snow", "chute de neige"),
    Measure.SLEET: Phrase("sleet", "grésil"),
    Measure.HAIL: Phrase("hail", "grêle"),
    Measure.FREEZING_FOG: Phrase("freezing fog", "brouillard givrant"),
    Measure.ICY_SURFACE: Phrase("ice on surfaces", "glace sur les surfaces"),
    Measure.SNOWY_SURFACE: Phrase("snow on surfaces", "neige sur les surfaces"),
    Measure.WET_SURFACE: Phrase("wet surfaces", "surfaces mouillées"),
    Measure.ICE: Phrase("freezing rain", "pluie verglaçante"),
    "alerts": Phrase("alerts", "alertes"),
}

# {value} carries its unit.
READING = {
    Measure.WIND_SPEED: Phrase("wind of {value}", "vent de {value}"),
    Measure.WIND_GUST: Phrase("gusts of {value}", "rafales de {value}"),
    Measure.TEMPERATURE: Phrase("temperature {value}", "température de {value}"),
    Measure.WIND_CHILL: Phrase("wind chill {value}", "refroidissement éolien de {value}"),
    Measure.HEAT_INDEX: Phrase("heat index {value}", "indice de chaleur de {value}"),
    Measure.HUMIDEX: Phrase("humidex {value}", "humidex de {value}"),
    Measure.THUNDER: Phrase("chance of thunder {value}", "risque d’orage de {value}"),
    Measure.FREEZING_RAIN: Phrase(
        "chance of freezing rain {value}", "risque de pluie verglaçante de {value}"
    ),
    Measure.PRECIPITATION: Phrase("chance of precipitation {value}", "risque de précipitations de {value}"),
    Measure.HEAVY_PRECIPITATION: Phrase(
        "chance of heavy rain or snow {value}", "risque de forte pluie ou neige de {value}"
    ),
    Measure.FALLING_SNOW: Phrase("chance of snow {value}", "risque de neige de {value}"),
    Measure.SLEET: Phrase("chance of sleet {value}", "risque de grésil de {value}"),
    Measure.HAIL: Phrase("chance of hail {value}", "risque de grêle de {value}"),
    Measure.FREEZING_FOG: Phrase("chance of freezing fog {value}", "risque de brouillard givrant de {value}"),
    Measure.ICY_SURFACE: Phrase(
        "chance of ice on surfaces {value}", "risque de glace sur les surfaces de {value}"
    ),
    Measure.SNOWY_SURFACE: Phrase(
        "chance of snow on surfaces {value}", "risque de neige sur les surfaces de {value}"
    ),
    Measure.WET_SURFACE: Phrase("chance of wet surfaces {value}", "risque de surfaces mouillées de {value}"),
    Measure.RAIN: Phrase("{value} of rain", "{value} de pluie"),
    Measure.SNOW: Phrase("{value} of snow", "{value} de neige"),
    Measure.VISIBILITY: Phrase("visibility {value}", "visibilité de {value}"),
}

AGAINST = {
    ("stop", "above"): Phrase("above the {limit} {work} limit", "au-dessus de la limite de {limit} ({work})"),
    ("stop", "below"): Phrase("below the {limit} minimum", "sous le minimum de {limit}"),
    ("caution", "above"): Phrase(
        "above the {limit} caution level", "au-dessus du seuil de prudence de {limit}"
    ),
    ("caution", "below"): Phrase("below the {limit} caution level", "sous le seuil de prudence de {limit}"),
}
OR_WORSE = {
    "above": Phrase("{value} or more", "{value} ou plus"),
    "below": Phrase("{value} or less", "{value} ou moins"),
}
WHOSE = Phrase("{against} for {work}", "{against} ({work})")
AT_HEIGHT = Phrase(
    "{reading} estimated at {height} ({forecast} forecast)",
    "{reading} selon l’estimation à {height} (prévision : {forecast})",
)
AT_SECOND_PLACE = Phrase("at the postal code, {reading}", "au code postal, {reading}")
ELSEWHERE_IN_PERIOD = Phrase(
    "{subject} forecast for another part of this day or night",
    "{subject} dans les prévisions pour un autre moment de cette période",
)
FALL_ENDED = Phrase("{subject} ended at {time}", "{subject} jusqu’à {time}")
FALL_ENDS = Phrase("{subject} is forecast until {time}", "prévision de {subject} jusqu’à {time}")
HAS_STAYED_FROZEN = Phrase("{fall}, and it has stayed below freezing", "{fall}, et du gel sans arrêt depuis")
STAYS_FROZEN = Phrase("{fall}, and it stays below freezing", "{fall}, puis du gel sans arrêt")
NOT_MELTED = Phrase("{fall}, with too little thaw after it", "{fall}, sans dégel suffisant ensuite")
FROZE = Phrase("{fall}, with frost before it could dry", "{fall}, puis du gel sur les surfaces mouillées")
STATED_GUST = Phrase("{event}, with gusts of {value}", "{event}, avec des rafales de {value}")
OR_LATER = Phrase("{span} or later", "{span} ou plus tard")
UNTIL_FURTHER_NOTICE = Phrase("until further notice", "jusqu’à nouvel ordre")
FROM_THEN_ON = Phrase("from {time} until further notice", "dès {time} et jusqu’à nouvel ordre")

# What to do at a Stop. A policy's own advice is for working on with care, which would mislead here.
STOP_WORK = Phrase("Do not start, or stop the work.", "Ne commencez pas, ou cessez les travaux.")
_SHELTER = Phrase(
    "Stop work and shelter in a building or a closed vehicle.",
    "Cessez les travaux et abritez-vous dans un bâtiment ou un véhicule fermé.",
)
_OUT_OF_THE_WIND = Phrase(
    "Stop work and get out of the wind.", "Cessez les travaux et mettez-vous à l’abri du vent."
)
_KEEP_OFF_ICE = Phrase(
    "Stop work, and keep off icy surfaces and roads.",
    "Cessez les travaux et évitez les surfaces et les routes glacées.",
)
_COOL_OFF = Phrase("Stop work and get somewhere cool.", "Cessez les travaux et mettez-vous au frais.")
STOP_ADVICE = {
    Measure.THUNDER: _SHELTER,
    Measure.HAIL: _SHELTER,
    Measure.WIND_SPEED: _OUT_OF_THE_WIND,
    Measure.WIND_GUST: _OUT_OF_THE_WIND,
    Measure.FREEZING_RAIN: _KEEP_OFF_ICE,
    Measure.SLEET: _KEEP_OFF_ICE,
    Measure.ICY_SURFACE: Phrase(
        "Keep off until the ice is gone.", "Ne montez pas tant qu’il reste de la glace."
    ),
    Measure.HEAT_INDEX: _COOL_OFF,
    Measure.HUMIDEX: _COOL_OFF,
    Measure.WIND_CHILL: Phrase(
        "Stop work and get somewhere warm.", "Cessez les travaux et mettez-vous au chaud."
    ),
}
BEFORE_THE_JOB = Phrase("before the job, {reading}", "avant les travaux, {reading}")

# {detail} is a postal code, a kind of work or an alert's name.
CAUSE = {
    Cause.UNAVAILABLE: Phrase("the weather service is not answering", "le service météo ne répond pas"),
    Cause.TIMED_OUT: Phrase(
        "the weather service did not answer in time", "le service météo n’a pas répondu à temps"
    ),
    Cause.UNREADABLE: Phrase(
        "the weather service sent unusable data", "le service météo a envoyé des données inutilisables"
    ),
    Cause.INCOMPLETE: Phrase(
        "the weather service sent an incomplete list", "le service météo a envoyé une liste incomplète"
    ),
    Cause.STALE: Phrase("the latest data is too old", "les dernières données sont trop anciennes"),
    Cause.BUDGET_SPENT: Phrase(
        "today’s request budget for Environment Canada is spent or kept for sooner jobs",
        "le budget quotidien de requêtes à Environnement Canada est épuisé "
        "ou réservé aux travaux plus proches",
    ),
    Cause.NOT_FETCHED: Phrase(
        "the data has not been fetched yet", "les données n’ont pas encore été obtenues"
    ),
    Cause.NOT_FORECAST: Phrase("not in the forecast", "absent des prévisions"),
    Cause.BELOW_MENTION: Phrase(
        "the forecast is not precise enough for this limit",
        "les prévisions ne sont pas assez précises pour cette limite",
    ),
    Cause.BEFORE_WINDOW: Phrase(
        "no data for the hours before the job", "aucune donnée pour les heures avant les travaux"
    ),
    Cause.ZONES_UNKNOWN: Phrase(
        "the site’s alert zones are unknown", "les zones d’alerte du site sont inconnues"
    ),
    Cause.ALERT_UNREADABLE: Phrase(
        "an alert’s place or time is unreadable{detail}",
        "le lieu ou l’heure d’une alerte est illisible{detail}",
    ),
    Cause.TOWN_PAGE_MISSING: Phrase(
        "the national list could not be compared with the town’s own page",
        "la liste nationale n’a pas pu être comparée à la page de la ville",
    ),
    Cause.PAST: Phrase("this time has passed", "cette période est passée"),
    Cause.TOO_EARLY: Phrase("too early to forecast", "trop tôt pour une prévision"),
    Cause.NO_LOCATION: Phrase(
        "the site has no location; add coordinates or a postal code",
        "le site n’a pas d’emplacement; ajoutez des coordonnées ou un code postal",
    ),
    Cause.UNKNOWN_POSTAL_CODE: Phrase(
        "the postal code{detail} is unknown; correct it or add coordinates",
        "le code postal{detail} est inconnu; corrigez-le ou ajoutez des coordonnées",
    ),
    Cause.VAGUE_POSTAL_CODE: Phrase(
        "the postal code{detail} does not place the site closely enough; add coordinates",
        "le code postal{detail} ne situe pas le site assez précisément; ajoutez des coordonnées",
    ),
    Cause.OLD_COORDINATES: Phrase(
        "the address has moved and the coordinates have not; correct, clear or confirm them",
        "l’adresse a changé, mais pas les coordonnées; corrigez, effacez ou confirmez-les",
    ),
    Cause.PLACES_DISAGREE: Phrase(
        "the coordinates and the postal code{detail} disagree; both places were judged",
        "les coordonnées et le code postal{detail} ne concordent pas; les deux lieux ont été évalués",
    ),
    Cause.BOOKING_POSITION: Phrase(
        "only the booking has coordinates, and they may be the technician’s; locate the work order",
        "seule la réservation a des coordonnées, peut-être celles du technicien; situez l’ordre de travail",
    ),
    Cause.OUTSIDE_COVERAGE: Phrase(
        "the site is outside the US and Canada; check for a lost minus sign or swapped coordinates",
        "le site est hors des États-Unis et du Canada; vérifiez le signe et l’ordre des coordonnées",
    ),
    Cause.UNMAPPED_WORK: Phrase(
        "the kind of work{detail} is missing or not in the policy; set it, or add it as an alias",
        "le type de travail{detail} manque ou est absent de la politique; indiquez-le ou ajoutez un alias",
    ),
    Cause.BOOKING_UNCONFIRMED: Phrase(
        "Dynamics has not confirmed this booking lately",
        "Dynamics n’a pas confirmé cette réservation récemment",
    ),
}

LOCATED_BY = {
    "coordinates": Phrase("Located by the given coordinates", "Situé par les coordonnées fournies"),
    "work_order": Phrase("Located by the work order", "Situé par l’ordre de travail"),
    "functional_location": Phrase("Located by the functional location", "Situé par le poste technique"),
    "service_account": Phrase("Located by the service account", "Situé par le compte de service"),
    "postal_code": Phrase("Located by postal code {code}", "Situé par le code postal {code}"),
    "booking": Phrase(
        "Located by the booking’s own coordinates", "Situé par les coordonnées de la réservation"
    ),
    "nothing": Phrase("No location", "Aucun emplacement"),
}

SOURCE = {
    "forecaster": Phrase("{agency} forecaster, {name}", "Prévisionniste {agency}, {name}"),
    "model": Phrase("{agency} model {name}", "Modèle {name} ({agency})"),
    "outlook": Phrase("{agency} day and night outlook, {name}", "Aperçu jour et nuit {agency}, {name}"),
}
ISSUED = Phrase("issued {time}", "émis {time}")

NOTHING_FOUND = Phrase(
    "within the {work} limits, and no alert affects the work",
    "dans les limites ({work}), et aucune alerte ne touche les travaux",
)
OPTIONAL_UNCHECKED = Phrase("Optional and not checked: {subjects}", "Facultatif et non vérifié : {subjects}")
JUST_BEFORE = Phrase("earlier {subject}", "{subject} avant les travaux")
ALERT_CAVEAT = Phrase("On alerts, {cause}", "Pour les alertes, {cause}")
ALSO_IN_EFFECT = Phrase("Also in effect: {events}", "Aussi en vigueur : {events}")
OUTLOOK = Phrase(
    "This is an outlook; check again nearer the day", "Il s’agit d’un aperçu; vérifiez de nouveau plus tard"
)
TOWN = Phrase("Forecast for {town}, {distance} away", "Prévisions pour {town}, à {distance}")
FROM_MODEL = Phrase("Model forecast {times}", "Prévision d’un modèle {times}")
EVERYTHING = Phrase("the forecast", "les prévisions")
INVENTED = Phrase("Demo: this weather is invented", "Démo : cette météo est inventée")
LAPSED = Phrase(
    "Not checked: the last check has expired.", "Non vérifié : la dernière vérification a expiré."
)
NOT_YET = Phrase(
    "Not checked: no check has been made since the last change.",
    "Non vérifié : aucune vérification depuis la dernière modification.",
)
LIGHTNING = Phrase(
    "A forecast cannot give a lightning all-clear: "
    "the crew shelters until 30 minutes after the last thunder.",
    "Une prévision ne peut pas exclure la foudre : "
    "l’équipe reste à l’abri 30 minutes après le dernier coup de tonnerre.",
)
CREDIT = {
    "US": Phrase(
        "Data source: US National Weather Service", "Source des données : National Weather Service (É.-U.)"
    ),
    "CA": Phrase(
        "Data Source: Environment and Climate Change Canada",
        "Source des données : Environnement et Changement climatique Canada",
    ),
    "": Phrase(),
}
ECCC_LICENCE = Phrase(
    "https://eccc-msc.github.io/open-data/licence/readme_en/",
    "https://eccc-msc.github.io/open-data/licence/readme_fr/",
)
