# Not built or run by this project's tests. From the repository's root:
#   docker build -f serve/deploy/Dockerfile -t zoomqa .
#   docker run --shm-size 2g -e ZOOMQA_API_KEY -p 127.0.0.1:8000:8000 zoomqa
FROM python:3.11-slim

# KubeRay's health probes call wget.
RUN apt-get update && apt-get install -y --no-install-recommends wget && rm -rf /var/lib/apt/lists/*
COPY pyproject.toml constraints.txt README.md LICENSE /src/
COPY platform /src/platform
COPY envs /src/envs
COPY tuning /src/tuning
COPY serve /src/serve
RUN pip install --no-cache-dir --constraint /src/constraints.txt '/src[ja]'

RUN useradd --create-home zoomqa
USER zoomqa
WORKDIR /home/zoomqa
# Fetches and converts the default models now, so that a replica starts without the network.
RUN python -c "import zoomqa; zoomqa.ZoomQA()"

EXPOSE 8000
CMD ["zoomqa", "serve", "--host", "0.0.0.0"]
