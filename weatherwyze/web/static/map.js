// Draws the page's own sites and the alerts that are held. Markers copy their rows, so they grey with them.
(() => {
  const element = document.getElementById("map");
  const { tiles, picks, zoomIn, zoomOut } = element.dataset;
  const BOTH_COUNTRIES = [[26, -124], [55, -64]];
  const ON_TOP = ["early", "go", "caution", "unknown", "stop"];
  const ALERTS_MS = 60_000;

  const map = L.map(element, { attributionControl: false, zoomControl: false, zoomSnap: 0.25, minZoom: 2, maxZoom: tiles ? 18 : 10 });
  L.control.zoom({ position: "bottomright", zoomInTitle: zoomIn, zoomOutTitle: zoomOut }).addTo(map);
  map.fitBounds(BOTH_COUNTRIES);
  map.createPane("land").style.zIndex = 150;
  if (tiles) L.tileLayer(tiles, { referrerPolicy: "origin" }).addTo(map);

  // Leaflet reads a string as markup.
  const asText = (text) => Object.assign(document.createElement("span"), { textContent: text });

  async function load(address, layer) {
    const answer = await fetch(address).catch(() => null);
    if (!answer?.ok || answer.redirected) return;
    const shapes = await answer.json();
    layer.clearLayers().addData(shapes);
  }

  const land = L.geoJSON(null, { pane: "land", interactive: false, className: "land" }).addTo(map);
  const alerts = L.geoJSON(null, {
    style: ({ properties }) => ({ className: `area ${properties.level}` }),
    onEachFeature: ({ properties }, area) => area.bindTooltip(asText(properties.event), { sticky: true }),
  }).addTo(map);
  load("/static/outlines.geojson", land);
  load("/map/alerts", alerts);
  setInterval(() => load("/map/alerts", alerts), ALERTS_MS);

  function markerOf(site) {
    const { latitude, longitude } = site.dataset;
    const [link, badge] = [site.querySelector("a.name"), site.querySelector(".badge")];
    const pin = document.createElement("span");
    pin.dataset.status = badge.dataset.status;
    pin.append(badge.querySelector(".icon").cloneNode(true));
    // The list holds the same links, in a better order for a keyboard.
    const marker = L.marker([latitude, longitude], {
      icon: L.divIcon({ html: pin, className: "pin", iconSize: [22, 22] }),
      zIndexOffset: 1000 * ON_TOP.indexOf(pin.dataset.status),
      keyboard: false,
    });
    if (!link) return marker;
    return marker.bindTooltip(asText(`${badge.textContent} · ${link.textContent}`)).on("click", () => link.click());
  }

  const markers = L.featureGroup().addTo(map);
  function drawSites({ fit }) {
    markers.clearLayers();
    for (const site of document.querySelectorAll("[data-latitude]")) markers.addLayer(markerOf(site));
    if (fit && markers.getLayers().length) map.fitBounds(markers.getBounds(), { padding: [24, 24], maxZoom: 6, animate: false });
  }
  drawSites({ fit: true });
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
