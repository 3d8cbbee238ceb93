"""An SMTP server that stores each mail as JSON in a folder. It ends when its standard input does.

Arguments: FOLDER PORT none|starttls|tls [PASSWORD]. It prints its port. `nobody@…` is refused for good.
"""

import asyncio
import base64
import email
import email.policy
import json
import logging
import pathlib
import ssl
import sys
import time
import warnings

from aiosmtpd.smtp import SMTP, AuthResult

warnings.simplefilter("ignore")
logging.disable(logging.CRITICAL)
folder, port, security = pathlib.Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
password = sys.argv[4].encode() if len(sys.argv) > 4 else None


class Store:
    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody@"):
            return "550 No such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        bodies = {kind: mail.get_body((kind,)) for kind in ("plain", "html")}
        text, html = (body.get_content().replace("\r\n", "\n") if body else "" for body in bodies.values())
        pictures = [part for part in mail.walk() if part.get_content_maintype() == "image"]
        stored = {
            "to": envelope.rcpt_tos,
            "from": envelope.mail_from,
            "subject": str(mail["subject"]),
            "headers": [name.lower() for name in mail.keys()],
            "text": text,
            "html": html,
            "pictures": {part["content-id"].strip("<>"): base64.b64encode(part.get_content()).decode() for part in pictures},
            "size": len(envelope.content),
        }
        (folder / "part").write_text(json.dumps(stored))
        (folder / "part").rename(folder / f"{time.time_ns()}.json")
        return "250 OK"


def authenticate(server, session, envelope, mechanism, login):
    return AuthResult(success=login.password == password, handled=False)


async def main():
    context = None
    if security != "none":
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(folder / "server.pem", folder / "server.key")
    options = {"hostname": "localhost", "authenticator": authenticate, "auth_required": bool(password), "auth_require_tls": False}
    if security == "starttls":
        options.update(tls_context=context, require_starttls=True)
    loop = asyncio.get_running_loop()
    wrapper = context if security == "tls" else None
    server = await loop.create_server(lambda: SMTP(Store(), **options), "127.0.0.1", port, ssl=wrapper)
    print(server.sockets[0].getsockname()[1], flush=True)
    await loop.run_in_executor(None, sys.stdin.read)


asyncio.run(main())
