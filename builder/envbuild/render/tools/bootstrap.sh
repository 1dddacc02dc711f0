#!/bin/sh
# Turn the unpacked files of Debian's essential packages into an installed system.
set -eu
export DEBIAN_FRONTEND=noninteractive
cat > /etc/dpkg/dpkg.cfg.d/envbuild <<'END'
force-unsafe-io
path-exclude /usr/share/doc/*
path-include /usr/share/doc/*/copyright
path-exclude /usr/share/info/*
path-exclude /usr/share/lintian/*
path-exclude /usr/share/locale/*
path-exclude /usr/share/man/*/*
END
mkdir -p /var/lib/dpkg/info /var/lib/dpkg/updates
: > /var/lib/dpkg/status
cd /mnt/inputs
# base-files needs the users of base-passwd, and an awk.
ln -s mawk /usr/bin/awk
dpkg --force-depends --install base-passwd_*.deb
dpkg --force-depends --install base-files_*.deb
rm /usr/bin/awk
dpkg --force-depends --unpack ./*.deb 2> /tmp/log || { cat /tmp/log; exit 1; }
dpkg --force-depends --configure libc6 libgcc-s1 2> /tmp/log || { cat /tmp/log; exit 1; }
dpkg --configure --pending
apt-get check
printf '#!/bin/sh\nexit 101\n' > /usr/sbin/policy-rc.d
chmod 755 /usr/sbin/policy-rc.d
rm /tmp/log
. /mnt/tools/tidy-dpkg.sh
