# One image for every role and command. Node is needed only to build the pages.
FROM python:3.13-slim AS build
WORKDIR /source
# The pins include those of the extras `ocr` and `vendors`.
COPY requirements.txt .
RUN python -m venv /opt/codraft && /opt/codraft/bin/pip install --no-cache-dir --requirement requirements.txt
COPY . .
RUN /opt/codraft/bin/pip install --no-cache-dir --no-deps .

FROM python:3.13-slim
COPY --from=build /opt/codraft /opt/codraft
# A new volume takes its owner from this folder, which is how NATS comes to run without root.
RUN groupadd --gid 10001 codraft && useradd --uid 10001 --gid codraft --no-create-home codraft \
    && install --directory --owner codraft --mode 700 /var/lib/codraft \
    && install --directory --owner codraft --mode 755 /var/lib/checkpoints
ENV PATH=/opt/codraft/bin:$PATH
USER 10001:10001
ENTRYPOINT ["codraft"]
