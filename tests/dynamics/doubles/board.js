// Runs the booking rule as the schedule board does. Reads one case as JSON, and prints the result and the request.
const fs = require("fs");
const vm = require("vm");

const asDates = (key, value) => (value && value.date ? new Date(value.date) : value);
const { context, userSettings, status, body, now } = JSON.parse(fs.readFileSync(0, "utf8"), asDates);
let request = null;

class XMLHttpRequest {
  open(method, url, async) {
    request = { method, url, async };
  }
  setRequestHeader() {}
  send(text) {
    request.body = JSON.parse(text);
    if (!status) throw new Error("the network is down");
    Object.assign(this, { status, responseText: body });
  }
}

const Xrm = { Utility: { getGlobalContext: () => ({ userSettings, getClientUrl: () => "https://crm.example.com" }) } };
const frame = vm.createContext({ Xrm, XMLHttpRequest, console });
vm.runInContext(`Date.now = () => ${Date.parse(now)}`, frame);
vm.runInContext(fs.readFileSync(process.argv[2], "utf8"), frame);
const result = frame.WeatherWyze.validate(context);
console.log(JSON.stringify({ result, request }));
