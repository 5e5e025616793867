"""Microsoft Entra's client-credentials grant, and a certificate for 127.0.0.1: MSAL insists on HTTPS."""

import ipaddress
import secrets
import ssl
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl

import httpx
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

TENANT_ID = "7e4a4700-0000-4000-8000-000000000001"
CLIENT_ID = "c11e4700-0000-4000-8000-000000000002"
SECRET = "invented-secret-0123456789"


class Entra:
    def __init__(self, clock):
        self._clock = clock
        self.expiries = {}

    def accepts(self, token):
        return token in self.expiries and self._clock() < self.expiries[token]

    def handle(self, request, origin):
        base = f"{origin}/{TENANT_ID}"
        if request.url.path == f"/{TENANT_ID}/v2.0/.well-known/openid-configuration":
            endpoints = {
                "issuer": f"{base}/v2.0",
                "authorization_endpoint": f"{base}/oauth2/v2.0/authorize",
                "token_endpoint": f"{base}/oauth2/v2.0/token",
            }
            return httpx.Response(200, json=endpoints)
        if request.url.path != f"/{TENANT_ID}/oauth2/v2.0/token":
            return _refusal(400, "invalid_tenant", "AADSTS90002: Tenant not found.")
        form = dict(parse_qsl(request.content.decode()))
        if (form["grant_type"], form["scope"]) != ("client_credentials", f"{origin}/.default"):
            return _refusal(400, "invalid_resource", "AADSTS500011: The resource was not found.")
        if (form["client_id"], form.get("client_secret")) != (CLIENT_ID, SECRET):
            return _refusal(401, "invalid_client", "AADSTS7000215: Invalid client secret provided.")
        token = secrets.token_hex(16)
        self.expiries[token] = self._clock() + timedelta(hours=1)
        return httpx.Response(200, json={"token_type": "Bearer", "expires_in": 3599, "access_token": token})


def _refusal(status, error, description):
    return httpx.Response(status, json={"error": error, "error_description": f"{description}\r\nTrace ID: 0"})


def self_signed(path):
    """Writes a certificate with its key to `path`, and returns a server's context for it."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=127.0.0.1")
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
        .add_extension(address, critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + secret)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context
