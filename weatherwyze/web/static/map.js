// Draws the sites, and the alerts and lightning that are held. It takes each status from expiry.js, so the map greys with the list.
(() => {
  const element = document.getElementById("map");
  const { tiles, picks, zoomIn, zoomOut } = element.dataset;
  const BOTH_COUNTRIES = [[26, -124], [55, -64]];
  const ON_TOP = ["early", "go", "caution", "unknown", "stop"];
  const MOST_TOWNS = 80;
  const ALERTS_MS = 60_000;
  const FLASHES_MS = 20_000;

  const map = L.map(element, { attributionControl: false, zoomControl: false, zoomSnap: 0.25, minZoom: 2, maxZoom: tiles ? 18 : 10 });
  L.control.zoom({ position: "bottomright", zoomInTitle: zoomIn, zoomOutTitle: zoomOut }).addTo(map);
  map.fitBounds(BOTH_COUNTRIES);
  map.createPane("land").style.zIndex = 150;
  if (tiles) L.tileLayer(tiles, { referrerPolicy: "origin" }).addTo(map);

  // Leaflet reads a string as markup.
  const asText = (text) => Object.assign(document.createElement("span"), { textContent: text });

  async function fetchJson(address) {
    const answer = await fetch(address).catch(() => null);
    return answer?.ok && !answer.redirected ? answer.json() : null;
  }

  async function load(address, layer) {
    const shapes = await fetchJson(address);
    if (shapes) layer.clearLayers().addData(shapes);
  }

  const land = L.geoJSON(null, { pane: "land", interactive: false, className: "land" }).addTo(map);
  const alerts = L.geoJSON(null, {
    style: ({ properties }) => ({ className: `area ${properties.level}` }),
    onEachFeature: ({ properties }, area) => area.bindTooltip(asText(properties.event), { sticky: true }),
  }).addTo(map);
  load("/static/outlines.geojson", land);
  load("/map/alerts", alerts);
  setInterval(() => load("/map/alerts", alerts), ALERTS_MS);

  // The largest towns in view, each where it leaves room for the last. Street tiles have their own names.
  Object.assign(map.createPane("towns").style, { zIndex: 460, pointerEvents: "none" });
  map.getPane("towns").ariaHidden = true;
  const townNames = L.layerGroup().addTo(map);
  function nameTowns(towns) {
    const [view, taken] = [map.getBounds(), []];
    const inView = towns.filter(([latitude, longitude]) => view.contains([latitude, longitude]));
    townNames.clearLayers();
    for (const [latitude, longitude, name] of inView.slice(0, MOST_TOWNS)) {
      const { x, y } = map.latLngToContainerPoint([latitude, longitude]);
      const halfWidth = 12 + 3.5 * name.length;
      const room = L.bounds([x - halfWidth, y - 8], [x + halfWidth, y + 32]);
      if (room.min.x < 0 || room.max.x > map.getSize().x || taken.some((other) => other.intersects(room))) continue;
      taken.push(room);
      const icon = L.divIcon({ html: asText(name), className: "town", iconSize: [4, 4] });
      townNames.addLayer(L.marker([latitude, longitude], { icon, pane: "towns", interactive: false, keyboard: false }));
    }
  }
  async function loadTowns() {
    const towns = (await fetchJson("/map/towns")) ?? [];
    nameTowns(towns);
    map.on("moveend", () => nameTowns(towns));
  }
  if (!tiles) loadTowns();

  // A storm has thousands of flashes, so they are on a canvas. Each fades over its half hour.
  Object.assign(map.createPane("flashes").style, { zIndex: 440, pointerEvents: "none" });
  const flashStyle = { renderer: L.canvas({ pane: "flashes" }), radius: 2.5, stroke: false, fillColor: "#7a1fd6", interactive: false };
  const flashes = L.geoJSON(null, {
    pointToLayer: ({ properties }, place) => L.circleMarker(place, { ...flashStyle, fillOpacity: 1 - properties.minutes / 40 }),
  }).addTo(map);
  load("/map/flashes", flashes);
  setInterval(() => load("/map/flashes", flashes), FLASHES_MS);

  const countOf = (status) => document.getElementById(`count-${status}`);

  const placesOf = (positions) => positions.split(" ").map((position) => position.split(",").map(Number));

  function siteOf(row) {
    const [link, { status }] = [row.querySelector("a.name"), row.querySelector(".badge").dataset];
    return { positions: `${row.dataset.latitude},${row.dataset.longitude}`, status, id: link?.href.split("/").pop(), name: link?.textContent };
  }

  function pinOf({ positions, status, id, name }) {
    const pin = document.createElement("span");
    pin.dataset.status = status;
    pin.innerHTML = '<svg class="icon" aria-hidden="true"><use/></svg>';
    pin.querySelector("use").setAttribute("href", `#i-${status}`);
    // The list holds the same links, in a better order for a keyboard.
    const marker = L.marker(placesOf(positions)[0], {
      icon: L.divIcon({ html: pin, className: "pin", iconSize: [22, 22] }),
      zIndexOffset: 1000 * ON_TOP.indexOf(status),
      keyboard: false,
    });
    if (!id) return marker;
    const word = countOf(status).querySelector("span").textContent;
    return marker.bindTooltip(asText(`${word} · ${name}`)).on("click", () => location.assign(`/bookings/${id}`));
  }

  // Thousands of pins would stall the page, so the mildest sites of a large board are dots.
  Object.assign(map.createPane("dots").style, { zIndex: 450, pointerEvents: "none" });
  const canvas = L.canvas({ pane: "dots" });
  function dotsOf(sites) {
    return ON_TOP.flatMap((status) => {
      const own = sites.filter((site) => site.status === status);
      const fillColor = own.length && getComputedStyle(countOf(status)).getPropertyValue("--solid");
      const style = { renderer: canvas, radius: 3, stroke: false, fillColor, fillOpacity: 1, interactive: false };
      return own.flatMap(({ positions }) => placesOf(positions)).map((place) => L.circleMarker(place, style));
    });
  }

  const markers = L.featureGroup().addTo(map);
  function drawSites({ fit }) {
    const others = document.querySelector("[data-other-sites]")?.sites ?? [];
    const pinned = [...[...document.querySelectorAll("[data-latitude]")].map(siteOf), ...others.filter(({ id }) => id)];
    markers.clearLayers();
    for (const marker of [...pinned.map(pinOf), ...dotsOf(others.filter(({ id }) => !id))]) markers.addLayer(marker);
    if (fit && markers.getLayers().length) map.fitBounds(markers.getBounds(), { padding: [24, 24], maxZoom: 6, animate: false });
  }
  document.addEventListener("DOMContentLoaded", () => drawSites({ fit: true }));
  document.addEventListener("verdicts:expired", () => drawSites({ fit: false }));
  // A new filter moves the map. A refresh leaves it where the dispatcher put it.
  document.addEventListener("htmx:afterSettle", ({ detail }) => drawSites({ fit: detail.requestConfig.elt.matches("form") }));

  if (picks) {
    const picked = L.circleMarker([0, 0], { radius: 7, className: "picked", interactive: false });
    map.on("click", ({ latlng }) => {
      const { lat, lng } = latlng.wrap();
      document.getElementById(picks).value = `${lat.toFixed(4)}, ${lng.toFixed(4)}`;
      picked.setLatLng(latlng).addTo(map);
    });
  }
})();
