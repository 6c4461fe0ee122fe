#!/bin/sh
# Clusters may read output.url over SSH, while a CI job's token works over HTTPS only.
# This makes git, in this checkout, reach the server's SSH addresses through its web address.
set -eu
server=${1:?usage: use-https.sh SERVER_URL}
host=${server#*://}
host=${host%%[:/]*}

git config --replace-all "url.$server/.insteadOf" "git@$host:"
git config --add "url.$server/.insteadOf" "ssh://git@$host/"
