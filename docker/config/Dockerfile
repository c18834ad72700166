# The desktop's settings.
ARG PARENT
FROM ${PARENT}
COPY root/ /
RUN glib-compile-schemas /usr/share/glib-2.0/schemas \
 && fc-cache --system-only \
 && for name in chromium xdg-open x-www-browser sensible-browser; do ln -sf computer-guestagent /usr/local/bin/$name; done \
 && sed -i 's|^Exec=/usr/bin/chromium|Exec=chromium|' /usr/share/applications/chromium.desktop \
 && rm -f /etc/chromium.d/extensions /etc/chromium.d/apikeys /etc/chromium.d/dev-shm /etc/chromium/master_preferences
