FROM python:3.13-slim

ENV PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1 HF_HOME=/models SAMEPAGE_HOME=/home/samepage/data SAMEPAGE_LOG_FORMAT=json

WORKDIR /app
COPY requirements.txt .
# PyTorch's CPU build is several gigabytes smaller. What follows the heading is for tests alone.
RUN sed -i '/^# Tests and checks/,$d' requirements.txt \
    && pip install --extra-index-url https://download.pytorch.org/whl/cpu -r requirements.txt \
    && useradd --create-home --uid 1000 samepage \
    && install -d -o samepage /models
COPY . .

USER 1000
EXPOSE 8000
HEALTHCHECK --start-period=5m CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["python", "manage.py"]
CMD ["up", "--host", "0.0.0.0"]
