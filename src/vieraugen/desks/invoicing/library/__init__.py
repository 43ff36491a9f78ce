"""The firm's own documents: adding them, searching them, and answering from them."""
