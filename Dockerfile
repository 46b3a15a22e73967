FROM python:3.13-slim AS build
COPY . /source
RUN python -m venv /app && /app/bin/pip install --no-cache-dir "/source[postgres]"

FROM python:3.13-slim
RUN useradd --uid 10001 --no-create-home chat && install -d -o chat -m 700 /data
COPY --from=build /app /app
USER 10001
ENV PATH=/app/bin:$PATH XDG_DATA_HOME=/data STEADYCHAT_CACHE=/data/cache TMPDIR=/data
VOLUME /data
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]
# Beyond loopback a token is always required: STEADYCHAT_TOKEN, or a new one that is printed.
ENTRYPOINT ["steadychat", "serve", "--host=0.0.0.0"]
