"""The browser as the rest of the page uses it: the DOM, the network, storage and scrolling."""
