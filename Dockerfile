# This image has not been built or run by the project's tests.

FROM node:20-slim AS web
WORKDIR /src/web
COPY web/package.json web/package-lock.json ./
RUN npm ci
COPY schema.graphqls /src/
COPY web ./
RUN npm run build

FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
COPY --from=web /src/web/dist/app web/dist/app
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /schemagate . && mkdir /data

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /schemagate /schemagate
COPY --from=build --chown=65532:65532 /data /data
USER 65532:65532
ENV SCHEMAGATE_LISTEN=0.0.0.0:8080 SCHEMAGATE_DATA=/data SCHEMAGATE_LOG_FORMAT=json SQLITE_TMPDIR=/data
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["/schemagate"]
CMD ["serve"]
