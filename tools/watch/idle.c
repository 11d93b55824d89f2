/* The library for 32-bit programs. It watches nothing, and keeps their loader from complaining. */
unsigned la_version(unsigned version);

__attribute__((visibility("default"))) unsigned la_version(unsigned version)
{
	return version;
}
