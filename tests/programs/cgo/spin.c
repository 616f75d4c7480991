/* The C half of main.go. */
void backInGo(void);

static volatile unsigned long sink;

__attribute__((noinline)) void c_leaf(void)
{
	for (int i = 0; i < 30000000; i++)
		sink = sink * 3 + 1;
}

void from_c(void)
{
	c_leaf();
	backInGo();
	sink++;
}
