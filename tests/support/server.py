"""A file server on loopback that can be told to misbehave."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        if not self.server.intercept(self):
            super().do_GET()

    def reply(self, status, body=b"", headers=(), length=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body) if length is None else length, **dict(headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)
        self.wfile.flush()
        return True

    def log_message(self, *arguments):
        pass


@contextmanager
def serve(folder, tls=None):
    """Set the server's `intercept` to a function that answers a request itself, by returning `request.reply(…)`."""
    folder.mkdir(parents=True, exist_ok=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=str(folder))) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.folder, server.requests, server.intercept = folder, [], lambda request: False
        server.handle_error = lambda *arguments: None  # clients hang up on purpose
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
