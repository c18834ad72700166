# The desktop's programs. Any change here costs minutes to rebuild, so settings belong in ../config.
ARG PARENT
FROM ${PARENT}
COPY lean.cfg /etc/dpkg/dpkg.cfg.d/zz-computer
RUN export DEBIAN_FRONTEND=noninteractive \
 && apt-get update --error-on=any \
 && apt-get install --yes --no-install-recommends \
      xvfb xauth xkb-data x11-xkb-utils x11-utils xclip openbox tint2 hsetroot \
      dbus-x11 at-spi2-core libglib2.0-bin xdg-utils desktop-file-utils \
      elementary-xfce-icon-theme librsvg2-common \
      chromium chromium-l10n lxterminal xterm pcmanfm mousepad \
      tesseract-ocr tesseract-ocr-eng tesseract-ocr-ara vpx-tools \
      python3 python3-venv git curl openssh-client ca-certificates libnss3-tools \
      procps iproute2 file less nano jq unzip xz-utils tzdata locales \
      fonts-dejavu-core fonts-liberation fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji \
 && localedef --no-archive -i en_US -f UTF-8 en_US.UTF-8 \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/*.bin /var/cache/apt/archives/*.deb
