FROM golang:1.26-alpine AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 go build -trimpath -o /out/holdfast ./cmd/holdfast

# Alpine brings the certificate authorities, and a shell and wget for health checks.
FROM alpine:3.22
RUN mkdir /var/lib/holdfast && chown 10001:10001 /var/lib/holdfast
COPY --from=build /out/holdfast /usr/local/bin/holdfast
# A number, so that Kubernetes can see that it is not root.
USER 10001:10001
WORKDIR /var/lib/holdfast
# The node still turns away every switch until HOLDFAST_ESL_ALLOW lists it.
ENV HOLDFAST_DATA_DIR=/var/lib/holdfast \
    HOLDFAST_HTTP_LISTEN=:8080 \
    HOLDFAST_ESL_LISTEN=:8084
EXPOSE 8080 8084
ENTRYPOINT ["holdfast"]
CMD ["serve"]
