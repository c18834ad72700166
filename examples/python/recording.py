"""Records two seconds of the default computer's screen, and saves them as recording.webm."""

import shutil
import time

from owner import COMPUTER, Owner

with Owner() as owner:
    owner.post(f"{COMPUTER}/recordings/start")
    time.sleep(2)
    recording = owner.post(f"{COMPUTER}/recordings/stop")
    with owner.request("GET", f"{COMPUTER}/recordings/{recording['id']}") as video, open("recording.webm", "wb") as file:
        shutil.copyfileobj(video, file)
print(f"recording.webm {recording['seconds']:.3f} s")
