"""A small web site on loopback."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ARTICLE = "The orchard closes in spring, while the trees are sprayed and the paths are cleared. 果园关闭。"
PAGE = f"""<html><head><title>Orchard news</title><meta property="article:published_time" content="2026-03-04"></head>
<body><nav><a href="/">Home</a></nav><article><h1>Orchard news</h1><p>{ARTICLE}</p>
<p>{"Tickets are on sale. " * 12}</p>
<aside>Never at noon: 10<sup>2</sup></aside></article><footer>Subscribe now</footer></body></html>"""
ANSWERS = {
    "/news": (200, {"Content-Type": "text/html; charset=gbk"}, PAGE.encode("gbk")),
    "/app": (200, {}, b"<title>App</title><noscript>Enable JavaScript</noscript><div></div>"),
    "/moved": (302, {"Location": "/news"}, b""),
    "/loop": (302, {"Location": "/loop"}, b""),
    "/local": (302, {"Location": "file:///etc/hostname"}, b""),
    "/film": (200, {"Content-Type": "video/mp4"}, b"x"),
    "/large": (200, {}, b"x" * 9_000),
}


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        status, headers, body = ANSWERS.get(self.path, (404, {}, b""))
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_args):
        pass


@contextmanager
def serve_site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
