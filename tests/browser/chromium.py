"""The machine's own Chromium, found on PATH. Playwright's download of a browser is never used."""

import shutil

NAMES = ("chromium", "chromium-browser", "google-chrome")
# Each window would load two hidden pages for its address bar, at twice the cost of the window itself.
ADDRESS_BAR_FEATURES = "WebUIOmniboxPopup,WebUIOmniboxAimPopup"
# Chromium heeds only the last `--disable-features`, so those that Playwright turns off are named again.
PLAYWRIGHT_FEATURES = (
    "AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,"
    "BlockOriginHeaderModificationOnRedirect,DestroyProfileOnBrowserClose,DialMediaRouteProvider,GlobalMediaControls,"
    "HttpsUpgrades,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,"
    "ThirdPartyStoragePartitioning,Translate"
)
SWITCHES = ["--disable-gpu", "--disable-quic", f"--disable-features={ADDRESS_BAR_FEATURES},{PLAYWRIGHT_FEATURES}"]


async def launch(playwright):
    path = next(filter(None, map(shutil.which, NAMES)), None)
    if path is None:
        raise RuntimeError(f"Install Chromium: none of {', '.join(NAMES)} is on PATH.")
    return await playwright.chromium.launch(executable_path=path, args=SWITCHES)
