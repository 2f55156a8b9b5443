FROM python:3.12-slim
RUN useradd --create-home shamra && install -d -o shamra /data
COPY . /source
RUN pip install --no-cache-dir /source && rm -rf /source
USER shamra
WORKDIR /home/shamra
ENV SHAMRA_HOME=/data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["shamra"]
CMD ["serve", "--host", "0.0.0.0"]
