// A Field Service booking rule. Its method name is WeatherWyze.validate.
var WeatherWyze = (function () {
  "use strict";

  // A warning on every drag would teach dispatchers to click through the one that matters.
  const QUIET = ["go", "caution", "too_early", "no_work_order"];
  const SILENT = { IsValid: true, Message: "", Type: "" };
  const FRENCH = [1036, 3084];
  const NOT_CHECKED = {
    times: [
      "Not checked: the weather rule cannot read this booking's times.",
      "Non vérifié : la règle météo ne peut pas lire les heures de cette réservation.",
    ],
    failed: ["Not checked: the weather check failed.", "Non vérifié : la vérification de la météo a échoué."],
  };
  const GUID = /^\{?([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\}?$/i;
  const ISO = /^\d{4}-\d\d-\d\dT\d\d:\d\d/;
  const SLASHED = /^(\d{1,2})\/(\d{1,2})\/(\d{4}),?\s+(\d{1,2}):(\d\d)(?::\d\d)?\s*([AP]M)?$/i;

  function validate(context) {
    let french = false;
    const notChecked = (cause) => warning(NOT_CHECKED[cause][french ? 1 : 0]);
    try {
      const tenant = Xrm.Utility.getGlobalContext();
      french = FRENCH.includes(tenant.userSettings.languageId);
      const [values, old] = [context.newValues, context.oldValues || {}];
      const id = requirementOf(values) || requirementOf(old);
      if (!id) return SILENT; // nothing identifies the site, as with a break or time off
      const isSame = (name) => values[name] && String(values[name]) === String(old[name]);
      const isSameJob = [id, null].includes(requirementOf(old));
      if (!context.isCreate && isSameJob && isSame("StartTime") && isSame("EndTime")) return SILENT;
      const [start, end] = [values.StartTime, values.EndTime].map((time) => readTime(time, tenant.userSettings));
      if (end <= Date.now()) return SILENT;
      if (isNaN(start) || isNaN(end)) return notChecked("times");

      const reply = ask(tenant.getClientUrl(), { RequirementId: id, Start: start, End: end });
      if (QUIET.includes(reply.Status)) return SILENT;
      const isWorded = ["stop", "unknown"].includes(reply.Status) && reply.Summary;
      return isWorded ? warning(reply.Summary) : notChecked("failed");
    } catch (error) {
      console.warn("WeatherWyze:", error);
      return notChecked("failed");
    }
  }

  function requirementOf(values) {
    const id = GUID.exec(values.ResourceRequirementId);
    return id && id[1].toLowerCase();
  }

  // Never an "error", which would block the booking: the dispatcher decides.
  function warning(message) {
    return { IsValid: false, Message: message, Type: "warning" };
  }

  // Synchronous, since the board takes a rule's result when it returns. The plug-in's timeout bounds the wait.
  function ask(root, parameters) {
    const request = new XMLHttpRequest();
    request.open("POST", root + "/api/data/v9.2/wwz_CheckWeather", false);
    request.setRequestHeader("Accept", "application/json");
    request.setRequestHeader("Content-Type", "application/json; charset=utf-8");
    request.setRequestHeader("OData-Version", "4.0");
    request.send(JSON.stringify(parameters));
    if (request.status !== 200) throw new Error("wwz_CheckWeather answered " + request.status);
    return JSON.parse(request.responseText);
  }

  // NaN when in doubt. Date.parse would read any text, and would check 3 April's job against 4 March.
  function readTime(time, settings) {
    // Not instanceof: the board's dates come from another frame.
    if (Object.prototype.toString.call(time) === "[object Date]" || ISO.test(time)) return new Date(time);
    const parts = SLASHED.exec(time);
    if (!parts) return NaN;
    const [first, second, year, hour, minute] = parts.slice(1, 6).map(Number);
    const half = (parts[6] || "").toUpperCase();
    const usersOrder = ((settings.dateFormattingInfo || {}).ShortDatePattern || "")[0];
    const dayFirst = first > 12 || (second <= 12 && usersOrder === "d");
    if (!dayFirst && second <= 12 && first !== second && usersOrder !== "M") return NaN;
    const [month, day] = dayFirst ? [second, first] : [first, second];
    const read = new Date(year, month - 1, day, half ? (hour % 12) + (half === "PM" ? 12 : 0) : hour, minute);
    return read.getMonth() === month - 1 && read.getDate() === day ? read : NaN;
  }

  return { validate: validate };
})();
