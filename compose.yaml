# Put POSTGRES_PASSWORD (letters and digits) in .env. See docs/operating.md.
x-shamra: &shamra
  build: .
  init: true
  restart: unless-stopped
  env_file: .env
  # In a container, localhost is the container. This name is the computer around it, where Ollama may run.
  extra_hosts: ["host.docker.internal:host-gateway"]
  environment:
    DATABASE_URL: postgresql://shamra:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@database/shamra
    ELASTICSEARCH_URL: http://search:9200
    SHAMRA_HOME: /data
    SHAMRA_OLLAMA_URL: http://host.docker.internal:11434/v1
    # Docker's gateway stands between the host's proxy and the container, and the port is published on loopback only.
    SHAMRA_TRUSTED_PROXY: "*"
  depends_on:
    database: {condition: service_healthy}
    search: {condition: service_healthy}

services:
  web:
    <<: *shamra
    command: serve --host 0.0.0.0 --workers 0
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz')"]
  worker:
    <<: *shamra
    command: worker --workers 8
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: shamra
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U shamra
      interval: 5s
  search:
    image: opensearchproject/opensearch:3
    restart: unless-stopped
    environment:
      discovery.type: single-node
      DISABLE_SECURITY_PLUGIN: "true"  # It is reachable only by the other services.
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      OPENSEARCH_JAVA_OPTS: -Xms512m -Xmx512m
    volumes: [search:/usr/share/opensearch/data]
    healthcheck:
      test: curl -fs 'http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow'
      interval: 5s
      retries: 40

volumes:
  database:
  search:
