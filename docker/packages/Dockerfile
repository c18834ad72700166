# The packages of `--apt`. The host has checked each name, so the shell sees plain words.
# Java's packages fail without the manuals' folder, which a slim base lacks.
ARG PARENT
FROM ${PARENT}
ARG PACKAGES
RUN export DEBIAN_FRONTEND=noninteractive \
 && mkdir -p /usr/share/man/man1 \
 && apt-get update --error-on=any \
 && apt-get install --yes --no-install-recommends --no-remove -o APT::Cmd::Pattern-Only=true ${PACKAGES} \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/*.bin /var/cache/apt/archives/*.deb
