/*
 * A VECTOR as a binary heap, with its first item on top. `precedes` takes pointers to two items,
 * and says whether the first comes before the second.
 */
#pragma once

#include "lib/base/memory.h"

#define heap_push(heap, item, precedes)                                          \
	do {                                                                     \
		typeof(*(heap)->items) rising_ = (item);                         \
		size_t at_ = (heap)->count;                                      \
		vector_push(heap, rising_);                                      \
		for (; at_ && precedes(&rising_, &(heap)->items[(at_ - 1) / 2]); \
		     at_ = (at_ - 1) / 2)                                        \
			(heap)->items[at_] = (heap)->items[(at_ - 1) / 2];       \
		(heap)->items[at_] = rising_;                                    \
	} while (0)

/* Restores the order after the top has been changed or replaced. */
#define heap_sift_down(heap, precedes)                                               \
	do {                                                                         \
		typeof((heap)->items) items_ = (heap)->items;                        \
		for (size_t at_ = 0, child_; (child_ = 2 * at_ + 1) < (heap)->count; \
		     at_ = child_) {                                                 \
			child_ += child_ + 1 < (heap)->count &&                      \
				  precedes(&items_[child_ + 1], &items_[child_]);    \
			if (!precedes(&items_[child_], &items_[at_]))                \
				break;                                               \
			typeof(*items_) parent_ = items_[at_];                       \
			items_[at_] = items_[child_];                                \
			items_[child_] = parent_;                                    \
		}                                                                    \
	} while (0)
