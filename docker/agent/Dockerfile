# The agent comes last, so that a new one rebuilds nothing else.
ARG PARENT
FROM ${PARENT}
COPY computer-guestagent /usr/local/bin/computer-guestagent
