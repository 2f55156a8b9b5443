// Loaded before the page is drawn, so that a chosen theme never flashes the other.
const theme = document.cookie.match(/(?:^|; )theme=(light|dark)/);
if (theme) document.documentElement.dataset.theme = theme[1];
