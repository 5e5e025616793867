"""Derives the Power Platform connector from the OpenAPI document.

Power Platform takes Swagger 2.0 only, with no unions or nulls, so each schema is written out flat.
"""

from typing import Any

Json = dict[str, Any]

# The operations that it offers, with the names that a maker sees.
ACTIONS = {
    "check_weather": "Check a place and time",
    "booking_verdict": "Get a booking's verdict",
    "check_bookings": "Check several bookings",
    "find_workable_slots": "Find workable slots",
}
_BOUNDS = ("minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems")
_KEPT = ("type", "format", "description", "enum", "pattern", "required", *_BOUNDS)


def connector_of(openapi: Json) -> Json:
    named = openapi["components"]["schemas"]
    return {
        "swagger": "2.0",
        "info": openapi["info"],
        "host": "weatherwyze.example.com",
        "basePath": "/",
        "schemes": ["https"],
        "consumes": ["application/json"],
        "produces": ["application/json"],
        "securityDefinitions": {
            "key": {
                "type": "apiKey",
                "in": "header",
                "name": "Authorization",
                "description": "The word Bearer, a space, and a WeatherWyze key.",
            }
        },
        "security": [{"key": []}],
        "paths": {
            path: {method: _action(operation, named)}
            for path, operations in openapi["paths"].items()
            for method, operation in operations.items()
            if operation["operationId"] in ACTIONS
        },
    }


def _action(operation: Json, named: Json) -> Json:
    parameters = [_parameter(parameter, named) for parameter in operation.get("parameters", ())]
    if body := operation.get("requestBody"):
        parameters.append({"name": "body", "in": "body", "required": True, "schema": _content(body, named)})
    return {
        "operationId": operation["operationId"].title().replace("_", ""),
        "summary": ACTIONS[operation["operationId"]],
        "description": operation["description"],
        "parameters": parameters,
        "responses": {
            status: {"description": response["description"], "schema": _content(response, named)}
            for status, response in operation["responses"].items()
        },
    }


def _parameter(parameter: Json, named: Json) -> Json:
    flat = {key: parameter[key] for key in ("name", "in", "required")} | _flat(parameter["schema"], named)
    encoding = {"x-ms-url-encoding": "single"} if parameter["in"] == "path" else {}
    return flat | _label(parameter["name"]) | encoding


def _content(message: Json, named: Json) -> Json:
    return _flat(message["content"]["application/json"]["schema"], named)


def _flat(schema: Json, named: Json) -> Json:
    flat = {key: schema[key] for key in _KEPT if key in schema}
    if "$ref" in schema:
        return _flat(named[schema["$ref"].rpartition("/")[2]], named) | flat
    if "anyOf" in schema:
        # Only "this or null" can be flattened: the field is simply optional. Any other union fails here.
        (only,) = (choice for choice in schema["anyOf"] if choice != {"type": "null"})
        return _flat(only, named) | flat
    if "items" in schema:
        flat["items"] = _flat(schema["items"], named)
    if "properties" in schema:
        flat["properties"] = {
            name: _flat(each, named) | _label(name) for name, each in schema["properties"].items()
        }
    return flat


def _label(name: str) -> Json:
    return {"x-ms-summary": name.replace("_", " ").capitalize()}
