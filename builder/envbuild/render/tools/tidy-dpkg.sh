# Logs and caches hold times and inode numbers, which would make every build differ.
rm -rf /var/log/apt/* /var/log/dpkg.log /var/log/alternatives.log /var/log/fontconfig.log \
    /var/cache/apt/*.bin /var/cache/ldconfig/aux-cache /var/cache/fontconfig/* \
    /var/cache/debconf/*-old /var/lib/dpkg/*-old /etc/ssh/ssh_host_*
for id in /etc/machine-id /var/lib/dbus/machine-id; do
    if [ -f $id ]; then : > $id; fi
done
