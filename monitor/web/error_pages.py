"""An error as a page, or as JSON for programs."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from monitor.errors import RecordmonError, UsageError
from monitor.web.service import came_from, page
from monitor.web.wording import for_people


async def error_page(request: Request, error: Exception) -> Response:
    is_for_programs = request.scope["path"].startswith(("/api/", "/metrics"))
    if not isinstance(error, HTTPException):  # what was asked for cannot be done now, or the storage fails
        status = 503 if not isinstance(error, RecordmonError) else 422 if isinstance(error, UsageError) else 409
        why = getattr(error, "strerror", None) or error
        error = HTTPException(status, f"That was not done: {error}." if is_for_programs else for_people(why))
    if is_for_programs:
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    code, back = error.status_code, came_from(request, "/")
    response = page(request, "error", code, code=code, message=error.detail, back=back)
    response.headers.update(error.headers or {})
    return response
