"""As much of S3 as s3fs needs for small files, served on loopback."""

import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"  # The client waits for a "100 Continue".
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def _answer(self, status, body=b""):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", '"0"')
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def _missing(self, code):
        self._answer(404, f"<Error><Code>{code}</Code><Message>{code}</Message></Error>".encode())

    def _list(self, files, prefix):
        inside = {key: data for key, data in files.copy().items() if key.startswith(prefix)}
        folders = {
            key[: key.index("/", len(prefix)) + 1] for key in inside if "/" in key[len(prefix) :]
        }
        entries = [f"<CommonPrefixes><Prefix>{name}</Prefix></CommonPrefixes>" for name in folders]
        entries += [
            f"<Contents><Key>{key}</Key><Size>{len(data)}</Size></Contents>"
            for key, data in inside.items()
            if "/" not in key[len(prefix) :]
        ]
        count = f"<KeyCount>{len(entries)}</KeyCount>"
        self._answer(
            200, f"<ListBucketResult>{count}{''.join(entries)}</ListBucketResult>".encode()
        )

    def _serve(self):
        url, buckets = urlsplit(self.path), self.server.buckets
        bucket, _, key = unquote(url.path)[1:].partition("/")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not self.server.answers(self.command, key):
            self.close_connection = True
        elif self.command == "PUT" and not key:
            buckets.setdefault(bucket, {})
            self._answer(200)
        elif (files := buckets.get(bucket)) is None:
            self._missing("NoSuchBucket")
        elif not key:
            self._list(files, dict(parse_qsl(url.query)).get("prefix", ""))
        elif self.command == "PUT":
            files[key] = body
            self._answer(200)
        elif self.command == "DELETE":
            files.pop(key, None)
            self._answer(204)
        elif key not in files:
            self._missing("NoSuchKey")
        elif span := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
            self._answer(206, files[key][int(span[1]) : int(span[2]) + 1])
        else:
            self._answer(200, files[key])

    do_GET = do_HEAD = do_PUT = do_DELETE = _serve


@contextmanager
def s3_server():
    """A server with `url` and `buckets`, which hangs up unless `answers(method, key)`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.buckets, server.answers = {}, lambda method, key: True
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
