FROM python:3.13-slim-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends chromium-headless-shell fonts-dejavu-core tini \
    && rm -rf /var/lib/apt/lists/*

COPY . /src
RUN pip install --no-cache-dir '/src[pdf]' \
    && useradd --create-home --uid 1000 recordmon \
    && install --directory --owner recordmon /data \
    && install --owner recordmon --mode 644 /src/docker/config.toml /data/config.toml

USER recordmon
WORKDIR /data
VOLUME /data
EXPOSE 8750
HEALTHCHECK --interval=1m --start-period=30s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8750/healthz', timeout=10)"]
# tini collects the processes that Chromium leaves behind.
ENTRYPOINT ["tini", "--", "recordmon"]
CMD ["serve"]
