"""JSON request bodies."""

from typing import TypeVar

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError

Model = TypeVar("Model", bound=BaseModel)


def json_body(model: type[BaseModel]) -> dict[str, object]:
    """For the `openapi_extra` of a route that reads its body with `parsed`."""
    return {
        "requestBody": {
            "required": True,
            "content": {"application/json": {"schema": model.model_json_schema()}},
        }
    }


async def parsed(request: Request, model: type[Model]) -> Model:
    """Straight from the bytes, so that strict types hold and any damage is a 422."""
    try:
        return model.model_validate_json(await request.body())
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None
