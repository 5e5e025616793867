"""Runs inside pygeoapi's own environment: serves on a free loopback port, and prints that port."""

from pygeoapi.provider.geojson import GeoJSONProvider
from werkzeug.serving import make_server


class CityPages(GeoJSONProvider):
    """ECCC's provider of city pages offers nested fields by dotted name. The stock one answers 400."""

    def get_fields(self):
        fields = super().get_fields()
        fields.update({"name.en": {"type": "string"}, "name.fr": {"type": "string"}})
        return fields

    def query(self, select_properties=(), **others):
        roots = [name.partition(".")[0] for name in select_properties]
        return super().query(select_properties=roots, **others)


if __name__ == "__main__":
    from pygeoapi.flask_app import APP  # reads its configuration on import

    server = make_server("127.0.0.1", 0, APP, threaded=True)
    print(server.port, flush=True)
    server.serve_forever()
