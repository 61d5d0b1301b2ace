FROM node:26-slim AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:26-slim
WORKDIR /app
COPY --from=build /app/package.json /app/manifest.yml /app/LICENSE ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/migrations migrations
COPY --from=build /app/claude-plugin claude-plugin
COPY --from=build /app/dist dist
RUN chmod +x dist/src/cli/main.js \
  && ln -s /app/dist/src/cli/main.js /usr/local/bin/askwire \
  && install -d -o node -g node -m 0700 /data

# Node would let its young generation grow to 128 MB.
ENV NODE_OPTIONS=--max-semi-space-size=16
ENV NODE_ENV=production HOST=0.0.0.0 PORT=8787 ASKWIRE_DATA_DIR=/data
USER node
VOLUME /data
EXPOSE 8787
# Not /readyz: a restart mends neither Slack nor the database.
HEALTHCHECK --start-period=60s \
  CMD ["node", "-e", "http.get(`http://127.0.0.1:${process.env.PORT}/healthz`, (reply) => process.exit(reply.statusCode === 200 ? 0 : 1))"]
ENTRYPOINT ["askwire"]
CMD ["serve"]
