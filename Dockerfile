# A test runs these commands outside Docker. docs/integrating.md says how to run the image.
FROM node:24-slim AS build
WORKDIR /build
COPY package.json package-lock.json tsconfig.json LICENSE ./
COPY bin bin
COPY scripts scripts
COPY src src
RUN npm ci --ignore-scripts && npm run build

FROM node:24-slim
WORKDIR /app
COPY --from=build /build/package.json /build/LICENSE ./
COPY --from=build /build/bin bin
COPY --from=build /build/dist dist
USER node
EXPOSE 8765
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:8765/healthz').then((answer) => process.exit(answer.ok ? 0 : 1))"]
ENTRYPOINT ["node", "bin/pulse-mcp.js", "--http", "0.0.0.0:8765"]
