"""Serves oidc-provider-mock on loopback, and prints its port. It runs in the provider's own environment."""

import logging
import os

from oidc_provider_mock import app
from werkzeug.serving import make_server

os.environ["AUTHLIB_INSECURE_TRANSPORT"] = "1"
logging.disable(logging.WARNING)
server = make_server("127.0.0.1", 0, app(require_client_registration=True, require_nonce=True), threaded=True)
print(server.server_port, flush=True)
server.serve_forever()
