"""How a browser comes by its cookie: a link, or OpenID Connect. And what it is told when it has none."""
