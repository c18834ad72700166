<?xml version="1.0" encoding="UTF-8"?>
<openbox_menu xmlns="http://openbox.org/3.4/menu">
  <menu id="root-menu" label="Applications">
    <item label="Browser"><action name="Execute"><command>chromium</command></action></item>
    <item label="Terminal"><action name="Execute"><command>lxterminal --working-directory=/workspace</command></action></item>
    <item label="Files"><action name="Execute"><command>pcmanfm /workspace</command></action></item>
    <item label="Text Editor"><action name="Execute"><command>mousepad</command></action></item>
  </menu>
</openbox_menu>
