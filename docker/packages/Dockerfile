# The packages of `--apt`. The host has checked each name, so the shell sees plain words.
ARG PARENT
FROM ${PARENT}
ARG PACKAGES
RUN export DEBIAN_FRONTEND=noninteractive \
 && apt-get update --error-on=any \
 && apt-get install --yes --no-install-recommends --no-remove -o APT::Cmd::Pattern-Only=true ${PACKAGES} \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/*.bin /var/cache/apt/archives/*.deb
