"""An error as a page, or as JSON for programs."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from monitor.errors import RecordmonError
from monitor.web.service import page


async def error_page(request: Request, error: Exception) -> Response:
    if not isinstance(error, HTTPException):  # what was asked for cannot be done now, or the storage fails
        error = HTTPException(409 if isinstance(error, RecordmonError) else 503, f"That was not done: {error}.")
    if request.scope["path"].startswith(("/api/", "/metrics")):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    response = page(request, "error", error.status_code, code=error.status_code, message=error.detail)
    response.headers.update(error.headers or {})
    return response
