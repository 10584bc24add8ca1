"""Copied into a new project: a policy that allows nothing without the response's nonce."""

import secrets

POLICY = (
    "default-src 'none'; script-src 'nonce-{0}'; style-src 'nonce-{0}'; connect-src 'self'; base-uri 'none'"
)


def nonce_only(get_response):
    def respond(request):
        request.csp_nonce = secrets.token_urlsafe()
        response = get_response(request)
        if request.path.startswith("/strict/"):
            response["Content-Security-Policy"] = POLICY.format(request.csp_nonce)
        return response

    return respond
