"""A reverse proxy on loopback that ends TLS and serves one server under a path prefix."""

import http.client
import ssl
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import trustme

PREFIX = "/tools/meshtag"


@contextmanager
def tls_proxy(port):
    """Gives the page's address. Like nginx by default, it sends the upstream's address as Host."""

    class Relay(BaseHTTPRequestHandler):
        def relay(self):
            if not self.path.startswith(f"{PREFIX}/"):
                return self.send_error(404)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            headers = {name: value for name, value in self.headers.items() if name.lower() != "host"}
            with closing(http.client.HTTPConnection("127.0.0.1", port)) as upstream:
                upstream.request(
                    self.command, self.path.removeprefix(PREFIX), body, headers | {"Via": "1.1 proxy"}
                )
                reply = upstream.getresponse()
                self.send_response_only(reply.status)
                for header in reply.getheaders():
                    self.send_header(*header)
                self.end_headers()
                return self.wfile.write(reply.read())

        do_GET = do_POST = do_PATCH = do_DELETE = relay

        def log_message(self, *_):
            pass

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.socket = context.wrap_socket(proxy.socket, server_side=True, do_handshake_on_connect=False)
        proxy.handle_error = lambda *_: (
            None
        )  # A browser drops its first connection to an unknown certificate.
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"https://127.0.0.1:{proxy.server_port}{PREFIX}/"
        finally:
            proxy.shutdown()
