"""The ceiling: aiohttp reading a body and answering, with no check and no storage."""

import sys

from aiohttp import web


async def _answer(request: web.Request) -> web.Response:
    await request.read()
    return web.Response(body=b"{}", content_type="application/json")


if __name__ == "__main__":
    app = web.Application()
    app.router.add_route("*", "/", _answer)
    web.run_app(app, host=sys.argv[1], port=int(sys.argv[2]), access_log=None)
