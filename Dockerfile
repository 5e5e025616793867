FROM python:3.11-slim AS build
RUN python -m venv /opt/weatherwyze
ENV PATH=/opt/weatherwyze/bin:$PATH PIP_NO_CACHE_DIR=1
WORKDIR /source
COPY requirements.txt ./
RUN pip install --requirement requirements.txt
COPY pyproject.toml README.md LICENSE CREDITS.md ./
COPY weatherwyze ./weatherwyze
RUN pip install ".[postgresql]" && pip check

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home weatherwyze && install -d -o weatherwyze -m 700 /data
COPY --from=build /opt/weatherwyze /opt/weatherwyze
ENV PATH=/opt/weatherwyze/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    WEATHERWYZE_DATABASE_URL=sqlite:////data/weatherwyze.db
USER 10001
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s --timeout=10s \
    CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["weatherwyze"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
